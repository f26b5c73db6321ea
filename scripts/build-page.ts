import { join } from "node:path";
import { build } from "vite";

const adapters = join(import.meta.dirname, "..", "src", "adapters");

/** Builds the Control UI into `dist/ui`. Nothing is inlined, since the page's policy allows only its own files. */
export const buildPage = async (dist: string): Promise<void> => {
  await build({
    configFile: false,
    root: join(adapters, "ui", "page"),
    base: "./",
    mode: "production",
    logLevel: "warn",
    resolve: { alias: { "chela/rpc": join(adapters, "rpc", "public.ts") } },
    build: {
      outDir: join(dist, "ui"),
      emptyOutDir: true,
      assetsDir: "_chela",
      assetsInlineLimit: 0,
      // The first with `light-dark()`.
      target: ["chrome123", "firefox120", "safari17.5"],
      modulePreload: { polyfill: false },
      license: { fileName: "licenses.txt" },
      reportCompressedSize: false,
      chunkSizeWarningLimit: 800,
      rollupOptions: { external: ["ws"] },
    },
  });
};
