% Answers batches of points for mfref. processes.Server describes the exchange.
1;

function mfref_put(name, text)
  file = fopen(fullfile(getenv("MFREF_FOLDER"), name), "w");
  fputs(file, text);
  fclose(file);
end

crash_dumps_octave_core(false);
warning("off", "all");
folder = getenv("MFREF_FOLDER");
names = strsplit(getenv("MFREF_OUTPUTS"));
try
  cd(getenv("MFREF_PATH"));
  candidate = str2func(getenv("MFREF_FUNCTION"));
  % A function with one result may return several in a vector or a struct.
  results = cell(1, merge(nargout(getenv("MFREF_FUNCTION")) == 1, 1, numel(names)));
catch failure
  mfref_put("unusable", ["Cannot load " getenv("MFREF_FUNCTION") ".m: " failure.message]);
end
mfref_put("ready", "");

while numel(fread(stdin, 2)) == 2
  file = fopen(fullfile(folder, "request"));
  points = num2cell(fread(file, [str2double(getenv("MFREF_INPUTS")), Inf], "double"));
  fclose(file);
  values = NaN(numel(names), columns(points));
  errors = "";
  for index = 1:columns(points)
    try
      [results{:}] = candidate(points{:, index});
    catch failure
      errors = [errors sprintf("%d an error: %s\n", index - 1, strrep(failure.message, "\n", " "))];
      continue;
    end
    parts = results;
    if isstruct(parts{1}) && all(isfield(parts{1}, names))
      parts = cellfun(@(name) results{1}.(name), names, "UniformOutput", false);
    elseif numel(parts) == 1 && isnumeric(parts{1})
      parts = num2cell(parts{1});
    end
    if numel(parts) != numel(names) || !all(cellfun("isnumeric", parts) & cellfun("numel", parts) == 1)
      mfref_put("shape", ["does not return one number for each of " strjoin(names, ", ") "."]);
      break;
    end
    numbers = cellfun(@double, parts);
    values(:, index) = merge(imag(numbers) == 0, real(numbers), NaN);
  end
  file = fopen(fullfile(folder, "values"), "w");
  fwrite(file, values, "double");
  fclose(file);
  mfref_put("errors", errors);
  mfref_put("done", "");
end
