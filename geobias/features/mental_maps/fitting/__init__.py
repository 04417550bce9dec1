"""From stated positions or distances to believed positions and their distortion."""
