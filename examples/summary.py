"""A contract's summary that misses no clause. Code checks each citation and figure."""

from redraft import create_summary_graph

CONTRACT = """\
1. Fees. The Customer shall pay the Supplier $2,000 within thirty (30) days of each invoice.
2. Termination. Either party may end this agreement by giving sixty (60) days' written notice.
"""


def main(model=None):
    result = create_summary_graph(model, max_iterations=2).invoke({"source": CONTRACT})
    print(result["messages"][-1].text)
    for row in result["reflection"]["details"]["coverage"]:
        print(f"[{row['id']}] {row['status']}: {row['quote'] or row['issue']}")
    return result["reflection"]


if __name__ == "__main__":
    main()
