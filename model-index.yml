Import:
- configs/rgbt_dog/metafile.yml
- configs/kennel/metafile.yml
