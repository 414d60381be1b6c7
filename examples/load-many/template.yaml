name: template
description: Loads one file into one table. The caller may set any option, so the values here are only defaults.
params:
  url: cassandra://localhost/shop
steps:
  read:
    type: file_input
    path: data/products.csv
    schema: infer
  write:
    type: cassandra_output
    from: read
    connection: ${url}
    table: catalogue
    create_table: true
    partition_key: [sku]
