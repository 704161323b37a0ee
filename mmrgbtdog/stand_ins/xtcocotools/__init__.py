"""Stands in for xtcocotools, a fork of pycocotools that has no wheel past Python 3.11."""
