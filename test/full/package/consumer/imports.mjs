// Tries each specifier, and prints the error codes of those that cannot be imported.
const failures = {};
for (const specifier of process.argv.slice(2)) {
  await import(specifier).catch((error) => {
    failures[specifier] = error.code ?? error.message;
  });
}
console.log(JSON.stringify(failures));
