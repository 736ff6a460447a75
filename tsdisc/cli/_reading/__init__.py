"""From a file as people save it to a series: `files` gives a table, and `roles` picks columns."""
