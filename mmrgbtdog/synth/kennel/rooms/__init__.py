"""Single frames of cluttered rooms, barns and chutes, which teach `best` what is no animal."""
