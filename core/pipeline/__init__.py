"""From a scan and its settings to a result, doing only the work that a change needs."""
