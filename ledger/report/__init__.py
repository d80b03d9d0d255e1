"""From an outcome to Markdown, HTML, DOCX, PDF, LaTeX, CSV and XLSX."""
