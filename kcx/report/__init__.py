"""Tables, verdicts, figures and the HTML page, all from stored trials."""
