"""Places, regions and geodesy. Angles are degrees, distances kilometres, the datum WGS 84."""
