"""A rubric for essays, articles and reports."""

LONG_FORM = (
    "Substance: it covers all that the task asks, with specifics, and without padding or repetition.",
    "Flow: it has an opening and an ending, and each paragraph follows from the one before.",
    "Tone: one voice throughout, which suits the reader and the purpose.",
    "Clarity: each sentence is understood on first reading, and terms are explained before they are used.",
)
