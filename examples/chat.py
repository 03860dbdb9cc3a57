"""A reply that must remember what the user said two turns ago."""

from redraft import create_chat_graph

MESSAGES = [
    {"role": "user", "content": "I'm allergic to nuts. Keep your answers under 25 words."},
    {"role": "assistant", "content": "Understood."},
    {"role": "user", "content": "What snack should I take on a hike?"},
]


def main(model=None):
    result = create_chat_graph(model, max_iterations=2).invoke({"messages": MESSAGES})
    print(result["messages"][-1].text)
    return result["reflection"]


if __name__ == "__main__":
    main()
