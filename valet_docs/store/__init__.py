"""The site as a store: its records, its catalog and the commit that changes them."""
