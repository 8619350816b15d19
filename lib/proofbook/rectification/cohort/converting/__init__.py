"""Turns the files of astrology programs into a cohort."""

from proofbook.rectification.cohort.converting.convert import Conversion, convert_charts

__all__ = ["Conversion", "convert_charts"]
