"""The web application: pages for people, with the REST interface mounted beside them."""
