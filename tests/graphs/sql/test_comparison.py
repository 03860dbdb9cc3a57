import pytest

from redraft.graphs.sql.comparison import difference
from redraft.graphs.sql.database import Database

NAMES = "SELECT name FROM customers"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("SELECT id, name FROM customers", "SELECT name, id FROM customers ORDER BY name DESC"),
        (NAMES, "SELECT id, country, name FROM customers"),
        ("SELECT id, shipping / 3.0 FROM orders", "SELECT ROUND(shipping / 3.0, 2), id FROM orders"),
        ("SELECT SUM(shipping) FROM orders", "SELECT TOTAL(shipping) FROM orders"),
        ("SELECT strftime('%Y', placed) FROM orders", "SELECT CAST(strftime('%Y', placed) AS INT) FROM orders"),
        (f"{NAMES} WHERE id < 0", "SELECT * FROM customers WHERE id > 9"),
    ],
)
def test_column_order_extra_columns_and_rounding_are_no_difference(sqlite_shop, first, second):
    assert difference(sqlite_shop, first, second, in_order=False) is None
    assert difference(sqlite_shop, second, first, in_order=False) is None


@pytest.mark.parametrize(
    ("draft", "other", "said"),
    [
        (
            f"{NAMES} WHERE id < 3",
            "SELECT id, name FROM customers WHERE id IN (2, 3)",
            '["Ada"]. Only the other has [3,',
        ),
        ("SELECT country FROM customers", "SELECT DISTINCT country FROM customers", 'draft has ["France"].'),
        ("SELECT SUM(shipping) / 4 FROM orders", "SELECT AVG(shipping) FROM orders", "[6]. Only the other has [6.5]"),
        ("SELECT ROUND(6.51, 2)", "SELECT ROUND(6.52, 2)", "[6.52]"),
        ("SELECT id, 5 - id FROM orders", "SELECT id, id FROM orders", "Only the draft has [1, 4]"),
        (f"{NAMES} WHERE id < 0", NAMES, "The draft gives 0 rows of (name), and the other 4 rows"),
    ],
)
def test_a_difference_shows_the_rows(sqlite_shop, draft, other, said):
    assert said in difference(sqlite_shop, draft, other, in_order=False)


def test_order_counts_when_it_is_asked_for_but_ties_do_not(sqlite_shop):
    ordered = "SELECT id FROM orders ORDER BY shipping"
    assert "another order" in difference(sqlite_shop, ordered, f"{ordered} DESC", in_order=True)
    assert difference(sqlite_shop, f"{ordered}, id", f"{ordered}, id DESC", in_order=False) is None
    assert difference(sqlite_shop, ordered, f"{ordered}, id DESC", in_order=True) is None


def test_a_difference_keeps_stored_values_back_where_they_are_withheld(sqlite_path, make_sqlite):
    said = difference(Database(sqlite_path, row_values=False), NAMES, f"{NAMES} WHERE id > 1", in_order=False)
    assert ("4 rows" in said, "Ada" in said) == (True, False)
    users = Database(make_sqlite("CREATE TABLE users AS SELECT 'ada' AS login, 'Hunter2' AS password"))
    assert "Hunter2" not in difference(users, "SELECT password AS p FROM users", "SELECT 1", in_order=False)
