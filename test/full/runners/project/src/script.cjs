// The loader runs this as it is.
exports.never = () => {
  return "never"; // uncovered
};

exports.lines = () => {
  const text = String.raw`one
two\t`;
  return text; // covered
};
