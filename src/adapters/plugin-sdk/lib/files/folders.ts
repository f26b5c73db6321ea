import { access, mkdir, unlink } from "node:fs/promises";

export const ensureDir = async (dir: string): Promise<void> => {
  await mkdir(dir, { recursive: true });
};

export const pathExists = (path: string): Promise<boolean> =>
  access(path).then(
    () => true,
    () => false,
  );

/** Never rejects. */
export const unlinkIfExists = async (path: string | null | undefined): Promise<void> => {
  if (path) await unlink(path).catch(() => {});
};
