"""Other people's protocols, and clients that let our agents play over them."""
