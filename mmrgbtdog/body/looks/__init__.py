"""What tells one dog from another: breeds, faces, coats and markings. `body.sampling` draws from them."""
