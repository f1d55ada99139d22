"""An operation's parameters are declared once. Its route, its CLI options and its slash syntax all follow from that."""
