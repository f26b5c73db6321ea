/** Files that must be files: not a link, a folder, or a pipe that would block the reader. */

import { closeSync, constants, fstatSync, lstatSync, openSync, readFileSync, type Stats, statSync } from "node:fs";
import { open } from "node:fs/promises";

export type RegularFileStatResult = { missing: true } | { missing: false; stat: Stats };

interface Reading {
  filePath: string;
  maxBytes?: number;
}

const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

const checked = (stat: Stats, { filePath, maxBytes = Number.POSITIVE_INFINITY }: Reading): Stats => {
  if (!stat.isFile()) throw Object.assign(new Error(`${filePath} is not a regular file.`), { code: "not-file" });
  if (stat.size > maxBytes)
    throw Object.assign(new Error(`${filePath} is over ${maxBytes} bytes.`), { code: "too-large" });
  return stat;
};

/** It follows links, and takes any failure for a no. */
export const fileExists = (filePath: string): boolean => {
  try {
    return statSync(filePath).isFile();
  } catch {
    return false;
  }
};

export const statRegularFileSync = (filePath: string): RegularFileStatResult => {
  const stat = lstatSync(filePath, { throwIfNoEntry: false });
  return stat ? { missing: false, stat: checked(stat, { filePath }) } : { missing: true };
};

export const statRegularFile = async (filePath: string): Promise<RegularFileStatResult> =>
  statRegularFileSync(filePath);

/** The checks are made on the open file, so it cannot be swapped after them. */
export const readRegularFile = async (params: Reading): Promise<{ buffer: Buffer; stat: Stats }> => {
  const file = await open(params.filePath, FLAGS);
  try {
    const stat = checked(await file.stat(), params);
    return { stat, buffer: await file.readFile() };
  } finally {
    await file.close();
  }
};

export const readRegularFileSync = (params: Reading): { buffer: Buffer; stat: Stats } => {
  const file = openSync(params.filePath, FLAGS);
  try {
    return { stat: checked(fstatSync(file), params), buffer: readFileSync(file) };
  } finally {
    closeSync(file);
  }
};
