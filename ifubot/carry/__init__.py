"""What the fork carries: its patch series and the ledger of its commits."""
