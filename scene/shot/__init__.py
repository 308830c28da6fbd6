"""What concerns a whole shot: what its bake rests on, and files of earlier releases."""
