"""The one trainer: labelled photographs and a recipe in, a bundle out."""
