"""A booking, from a sentence into a Pydantic model."""

import datetime

from pydantic import BaseModel

from redraft import create_extract_graph


class Booking(BaseModel):
    city: str
    arrival: datetime.date
    nights: int


def main(model=None):
    graph = create_extract_graph(model, schema=Booking, max_iterations=2)
    result = graph.invoke({"source": "Please book a room in Lisbon for 3 nights from 14 March 2027."})
    report = result["reflection"]
    print(
        repr(Booking.model_validate_json(report["output"]))
        if report["status"] == "verified"
        else result["messages"][-1].text
    )
    return report


if __name__ == "__main__":
    main()
