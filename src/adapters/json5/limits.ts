/** How deep a config or a manifest may nest, as a file or as an object. */
export const MAX_DEPTH = 64;
