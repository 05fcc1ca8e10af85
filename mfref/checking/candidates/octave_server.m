% Answers batches of points for mfref. processes.Server describes the exchange.
1;

function mfref_put(name, text)
  file = fopen(fullfile(getenv("MFREF_FOLDER"), name), "w");
  fputs(file, text);
  fclose(file);
end

% Whose fault an error is: the code's, Octave's, or unknown. Octave names what it misses only in the message.
function [blame, text] = mfref_blame(failure)
  text = ["an error: " strtrim(regexprep(failure.message, '\s+', " "))];
  place = failure.stack(1);
  source = "";
  if exist(place.file, "file")
    source = fileread(place.file);
    source(source > 127) = "?";
  end
  lines = [strsplit(source, "\n", "CollapseDelimiters", false), {""}];
  line = regexprep(lines{min(max(place.line, 1), end)}, '^\s*[%#].*', "");
  source = regexprep(source, '[%#][^\n]*', "");
  missing = regexp(failure.message, "^'(\\w+)' undefined", "tokens", "once");
  has = @(where, pattern) !isempty(regexp(where, pattern, "once"));
  blame = "unknown";
  if !isempty(missing)
    name = ['(?<![\w.])' missing{1} '(?!\w)'];
    if has(source, ['function\s+(\[[^\]]*' name '[^\]]*\]|' name ')\s*='])
      [blame, text] = deal("code", ["no error, but leaves " missing{1} " unwritten"]);
    elseif has(source, [name '(\([^()\n]*\)|\.\w+)*\s*=(?!=)|' name '[^\[\]\n]*\]\s*=(?!=)|(function|global|persistent)\s[^\n]*' name])
      blame = "code";  % a variable that this path never set
    elseif has(source, [name '\s*(\(|\.[A-Za-z])'])
      blame = "octave";
    end
  elseif strcmp(failure.identifier, "mfref:cannot") || has(failure.message, ...
      "^(parse error|member '\\w+' in package|invalid function handle|feval: function '|package \\S+ is not installed)")
    blame = "octave";
  elseif any(strcmp(failure.identifier, {"Octave:index-out-of-bounds", "Octave:bad-index"})) ...
      || has(place.name, '^(assert|mustBe\w+|validateattributes)$') ...
      || (!startsWith(place.file, fullfile(OCTAVE_HOME(), "share", "octave")) && has(line, '(?<!\w)(error|throw)\s*\('))
    blame = "code";
  elseif has(failure.message, "not (yet )?implemented(?! for)")
    blame = "octave";
  end
end

function mfref_cannot(why)
  mfref_put("unusable", ["Octave cannot run " getenv("MFREF_FUNCTION") ".m, so the tyre is not judged: " strtrim(why) ...
    "\nIf MATLAB runs it, run it there on the points of `mfref vectors`, and check the table."]);
end

crash_dumps_octave_core(false);
warning("off", "all");
folder = getenv("MFREF_FOLDER");
names = strsplit(getenv("MFREF_OUTPUTS"));
try
  cd(getenv("MFREF_PATH"));
  addpath(fullfile(folder, "matlab"), "-end");
  [candidate, count] = mfref_candidate();
  % A function with one result may return several in a vector or a struct.
  count = merge(count == 1, 1, numel(names));
catch failure
  mfref_cannot(failure.message);
end
mfref_put("ready", "");

is_input = getenv("MFREF_IS_INPUT") == "1";
given = cell(size(is_input));
while numel(line = fread(stdin, 2)) == 2
  if line(1) >= "2" && !all(is_input)
    constants = load(fullfile(folder, "constants.mat")).constants;
    given(!is_input) = cellfun(@(name) constants.(name), strsplit(getenv("MFREF_CONSTANTS")), "UniformOutput", false);
  end
  file = fopen(fullfile(folder, "request"));
  points = num2cell(fread(file, [sum(is_input), Inf], "double"));
  fclose(file);
  values = NaN(numel(names), columns(points));
  errors = "";
  unexplained = {};
  is_first = !exist(fullfile(folder, "begun"), "file");
  mfref_put("begun", "");
  for index = 1:columns(points)
    results = cell(1, count);
    given(is_input) = points(:, index);
    try
      [results{:}] = candidate(given{:});
    catch failure
      [blame, text] = mfref_blame(failure);
      if strcmp(blame, "octave")
        mfref_cannot(failure.message);
        break;
      elseif strcmp(blame, "unknown")
        unexplained{end + 1} = failure.message;
      end
      errors = [errors sprintf("%d %s\n", index - 1, text)];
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
  % The first batch spans all inputs. Code that its author has run does not stop nearly everywhere but at its guards.
  if is_first && numel(unexplained) > 0.75 * columns(points)
    mfref_cannot(unexplained{1});
  end
  file = fopen(fullfile(folder, "values"), "w");
  fwrite(file, values, "double");
  fclose(file);
  mfref_put("errors", errors);
  mfref_put("done", "");
end
