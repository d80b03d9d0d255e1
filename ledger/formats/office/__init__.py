"""Word documents and Excel workbooks, which are both zip packages of XML."""
