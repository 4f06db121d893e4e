"""The command line. A command's module imports what is heavy inside the command, so that its help is instant."""
