"""Three dinners for a vegetarian in Japan. Code counts them and looks for fish; the critic judges the rest."""

import re

from redraft import create_reflection_graph
from redraft.checks import length

HIDDEN_ANIMALS = r"\b(?:bonito|katsuobushi|tonkotsu|pork|chicken|beef|shrimp|salmon|tuna|eel)\b"


def three_vegetarian_dinners(draft):
    if (count := len(re.findall(r"^\W*\d[.)]", draft, re.MULTILINE))) != 3:
        return f"It lists {count} dinners. Number exactly three, as 1. 2. 3."
    if found := re.search(HIDDEN_ANIMALS, draft, re.IGNORECASE):
        return f"It names {found[0]}. Name only what a vegetarian eats."
    return None


def main(model=None):
    graph = create_reflection_graph(
        model,
        checks=[three_vegetarian_dinners, length(max_words=90)],
        criteria=["Each dinner is easy to find in Japan.", "It warns that dashi stock is usually made from fish."],
        max_iterations=2,
    )
    result = graph.invoke({"task": "Suggest 3 dinners for a vegetarian in Japan, as a numbered list, one line each."})
    print(result["messages"][-1].text)
    return result["reflection"]


if __name__ == "__main__":
    main()
