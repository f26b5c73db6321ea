import { join } from "node:path";
import { realPath } from "../config/includes.js";

/**
 * ```text
 * <state>/installs.json               which folder holds which plugin
 * <state>/installs/<folder>/package/  a plugin's own files, with its dependencies in ../node_modules
 * <state>/installs/.claims/           what running processes are using
 * ```
 */

export const recordsFile = (stateDir: string): string => join(stateDir, "installs.json");

/** With links resolved, as discovery gives a plugin's folder. */
export const installsDir = (stateDir: string): string => realPath(join(stateDir, "installs"));

export const claimsDir = (stateDir: string): string => join(stateDir, "installs", ".claims");

export const packageIn = (folder: string): string => join(folder, "package");
