- insert:
    - id: shears
      name: dsh-shears
