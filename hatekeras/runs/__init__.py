"""What is kept on the disk: runs and their exports."""
