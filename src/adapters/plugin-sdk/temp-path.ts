export {
  buildRandomTempFilePath,
  createTempDownloadTarget,
  resolvePreferredOpenClawTmpDir,
  sanitizeTempFileName,
  withTempDownloadPath,
} from "./lib/files/temp.js";
export * from "./lib/files/temp-workspace.js";
