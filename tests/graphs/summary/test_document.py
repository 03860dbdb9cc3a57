from redraft.graphs.summary.document import read_document


def source(*sizes):
    return "".join(f"{number}. Pay {'x' * size}.\n" for number, size in enumerate(sizes, 1))


def test_parts_keep_clauses_whole_and_in_order():
    document = read_document(source(900, 900, 900, 3000, 5, 5, 5, 5), 2000)
    assert ["".join(clause.id for clause in part) for part in document.parts] == ["12", "3", "4", "567", "8"]


def test_a_summary_is_divided_by_what_it_cites_and_no_line_is_left_out():
    summary = "# Terms\n[3] Third.\n[1] First.\n  - More.\n[2, 3] Both.\n\nThe end."
    assert read_document(source(5, 5, 5), 1200).divide(summary) == [
        "[1] First.\n  - More.\n[2, 3] Both.",
        "# Terms\n\n[3] Third.\n[2, 3] Both.\n\nThe end.",
    ]


def test_one_paragraph_is_divided_by_its_sentences():
    assert read_document(source(5, 5), 600).divide("[1] Pay now. [2] Pay later.") == ["[1] Pay now.", "[2] Pay later."]
