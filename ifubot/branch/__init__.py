"""An IFU branch, or any past merge: where its merge is, what people decided, and how they settle the rest."""
