"""What any part may need: errors, text, progress, processes and alarms."""
