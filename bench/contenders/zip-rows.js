const builders = new Map();

/**
 * Row objects from one array for each column, by the object literal that a user would write.
 * For some peers this is faster than their own row objects.
 */
export function zipRows(names, columns) {
  const fields = names.map((name, at) => `${JSON.stringify(name)}: columns[${at}][index]`).join();
  if (!builders.has(fields)) {
    const body = `const rows = new Array(columns[0].length);
      for (let index = 0; index < rows.length; index++) rows[index] = { ${fields} };
      return rows;`;
    builders.set(fields, new Function('columns', body));
  }
  return builders.get(fields)(columns);
}
