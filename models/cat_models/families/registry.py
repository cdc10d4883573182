"""The model families that can be loaded, by their `model_type`."""

from cat_models.families import marian, t5

FAMILIES = {family.model_type: family for family in (t5.FAMILY, marian.FAMILY)}
