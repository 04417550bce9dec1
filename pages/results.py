"""Results: accuracy by bias and model, verdicts, each question's answers, and export."""

from geobias.analysis.findings import Findings
from geobias.ui.charts import loading_charts
from geobias.ui.results_header import pick_runs, show_empty_state, show_unfinished
from geobias.ui.results_tabs import show_findings

if runs := pick_runs():
    findings = Findings(runs)
    with loading_charts():
        show_unfinished(findings)
        show_findings(findings)
else:
    show_empty_state()
