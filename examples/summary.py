"""Summarise a contract so that no clause goes missing: python examples/summary.py"""

from redraft import create_summary_graph

CONTRACT = """\
1. Fees. The Customer shall pay the Supplier $2,000 within thirty (30) days of each invoice.
2. Termination. Either party may end this agreement by giving sixty (60) days' written notice.
3. Liability. The Supplier is not liable for indirect losses, unless it acted fraudulently.
"""

report = create_summary_graph().invoke({"source": CONTRACT})["reflection"]

print(report["output"], report["status"], sep="\n\n")
for row in report["details"]["coverage"]:
    print(f"[{row['id']}] {row['status']}: {row['quote'] or row['issue']}")
