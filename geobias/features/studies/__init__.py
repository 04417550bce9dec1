"""Studies: choosing, uploading or designing a study, and watching its runs."""

from geobias.feature import Feature

FEATURE = Feature("studies", "Studies", "science", 40, "Research")
