"""From images to the class scores, depth and motion that the rest of the library takes."""
