export const transferCodes = {
  export_no_store: [
    "There is no store to export. Nothing was created.",
    "Check --config, storage.url and CHELA_STATE_DIR: a store is made by a host's first write.",
  ],
  export_file_exists: ["The export's file exists, and is left as it is.", "Name another file, or add --force."],
  export_failed: [
    "The export could not be written, for a reason that the message gives.",
    "Name a file in a folder that exists, is writable and has room, and export again.",
  ],
  import_unreadable: ["The file to import cannot be read.", "Check its path, and that this user may read it."],
  import_foreign: [
    "The file is not an export of a Chela store. Nothing was imported.",
    'Give a file as "chela storage export" wrote it. Unpack a compressed one first.',
  ],
  import_too_new: ["A newer Chela wrote the export. Nothing was imported.", "Upgrade Chela."],
  import_cut_short: [
    "The export ends before its last line. Nothing was imported.",
    "Copy the file again, or make a new export.",
  ],
  import_damaged: [
    "The export has changed since it was written. Nothing was imported.",
    "Use another copy of the file, or make a new export.",
  ],
  import_store_not_empty: [
    "The store has records, so nothing was imported.",
    "Export them first if they matter, and then add --replace, which deletes them.",
  ],
  import_store_in_use: [
    "Another host is using the store, so nothing was imported.",
    "Stop every gateway, command and application on this store, and try again.",
  ],
} as const;
