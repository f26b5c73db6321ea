/** File endings that are also top-level domains. */
export const FILE_REF_EXTENSIONS_WITH_TLD = new Set(["md", "go", "py", "pl", "sh", "am", "at", "be", "cc"]);

/** Whether a link is only a file's name, such as `README.md`, that was taken for a host's. */
export const isAutoLinkedFileRef = (href: string, label: string): boolean => {
  const dot = label.lastIndexOf(".");
  return (
    href.replace(/^https?:\/\//i, "") === label &&
    dot > 0 &&
    FILE_REF_EXTENSIONS_WITH_TLD.has(label.slice(dot + 1).toLowerCase()) &&
    !label.slice(0, label.lastIndexOf("/") + 1).includes(".")
  );
};
