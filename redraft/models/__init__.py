"""From a spec string to a chat model, and from its reply to text."""
