import { basename } from "node:path";

// Top-level await takes the loader two transforms.
const name: string = await Promise.resolve("a/b");

export const never = (): string => {
  return name; // uncovered
};

export const later = (): string => {
  return basename(name); // covered
};
