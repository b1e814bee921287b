"""The functions behind the commands, one file each. Import them from `hatekeras`."""
