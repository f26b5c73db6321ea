export {
  loadJsonFile,
  readJsonFileWithFallback,
  saveJsonFile,
  writeJson as writeJsonFileAtomically,
} from "./lib/files/json.js";
