// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the .gcno that GCC has just written, and writes it again when the object is done.
 *
 * In the new file every real edge has a count in the .gcda, so gcov subtracts nothing.
 * Code that the optimisers have shown can never run is left out. A last record tells the
 * host how to add the target's counters up to those counts.
 */
#include "plugin.h"

#define WORD 4
#define LENGTH_UNIT (BUILDING_GCC_MAJOR >= 12 ? 1 : WORD)
#define VERSION_OFFSET 4
#define STAMP_OFFSET 8
#define FOLDER_OFFSET (BUILDING_GCC_MAJOR >= 12 ? 16 : 12)

struct gcno_file gcno;

static unsigned int word_at(const std::string &bytes, size_t offset)
{
	uint32_t word;

	gcc_assert(offset + WORD <= bytes.size());
	memcpy(&word, &bytes[offset], WORD);
	return word;
}

static void put_words(std::string &bytes, std::initializer_list<size_t> words)
{
	for (uint32_t word : words)
		bytes.append((const char *)&word, WORD);
}

static std::string read_file_bytes(const std::string &path)
{
	FILE *file = fopen(path.c_str(), "rb");
	std::string bytes;
	char part[4096];

	while (size_t size = file ? fread(part, 1, sizeof(part), file) : 0)
		bytes.append(part, size);
	if (!file || ferror(file))
		fatal_error(UNKNOWN_LOCATION, "profbuf: cannot read %qs: %m", path.c_str());
	fclose(file);
	return bytes;
}

static void read_record(gcno_function &fn, unsigned int tag, const std::string &body)
{
	if (tag == PROFBUF_TAG_BLOCKS)
		fn.blocks.resize(word_at(body, 0));
	else if (tag == PROFBUF_TAG_LINES)
		fn.blocks[word_at(body, 0)].lines = body;
	else if (tag != PROFBUF_TAG_EDGES)
		fn.other_records.push_back({ tag, body });
	else
		for (size_t at = WORD; at < body.size(); at += 2 * WORD)
			fn.blocks[word_at(body, 0)].edges.push_back({ word_at(body, at),
								      word_at(body, at + WORD),
								      gcno.value_count++ });
}

void gcno_read(void)
{
	std::string &path = gcno.path;

	path = profile_note_location ?: std::string(aux_base_name) + ".gcno";
	if (!IS_ABSOLUTE_PATH(path.c_str()))
		path = getpwd() + ("/" + path);

	std::string bytes = read_file_bytes(path);
	/* The header ends with the compiler's folder and one word. */
	size_t at = FOLDER_OFFSET + WORD + word_at(bytes, FOLDER_OFFSET) * LENGTH_UNIT + WORD;

	gcno.header = bytes.substr(0, at);
	while (at < bytes.size()) {
		unsigned int tag = word_at(bytes, at);
		std::string body =
			bytes.substr(at + 2 * WORD, word_at(bytes, at + WORD) * LENGTH_UNIT);

		at += 2 * WORD + body.size();
		if (tag == PROFBUF_TAG_FUNCTION)
			gcno.functions.push_back({ body, {}, {}, {} });
		else
			read_record(gcno.functions.back(), tag, body);
	}
}

unsigned int gcno_version(void)
{
	return word_at(gcno.header, VERSION_OFFSET);
}

#define NO_NUMBER (~0U)

/* The new file numbers the values again: first the counters, then the .gcda's counts, then the rest. */
struct writer {
	std::vector<gcno_record> records;
	std::vector<bool> live; /* a counter adds to the value */
	std::vector<unsigned int> numbers;
	unsigned int number_count;
};

static void find_live_values(writer &out)
{
	out.live.resize(gcno.value_count);
	for (unsigned int value : gcno.counters)
		out.live[value] = true;
	for (const addition &step : gcno.additions)
		if (out.live[step.from])
			out.live[step.to] = true;
}

static bool is_fake(const gcno_edge &e)
{
	return e.flags & PROFBUF_EDGE_FAKE;
}

static unsigned int count_live_edges(const writer &out, const gcno_block &block)
{
	unsigned int count = 0;

	for (const gcno_edge &e : block.edges)
		count += out.live[e.id];
	return count;
}

static void drop_dead_functions(const writer &out)
{
	std::vector<gcno_function> kept;

	for (gcno_function &fn : gcno.functions)
		if (count_live_edges(out, fn.blocks[ENTRY_BLOCK]))
			kept.push_back(std::move(fn));
	gcno.functions = std::move(kept);
}

static bool is_branch(const gcno_block &block)
{
	return std::count_if(block.edges.begin(), block.edges.end(), is_fake) + 2 <=
	       (long)block.edges.size();
}

/* Returns the offset of the source's name in the body of a FUNCTION record. */
static size_t source_offset(const std::string &head)
{
	return 4 * WORD + word_at(head, 3 * WORD) * LENGTH_UNIT + WORD;
}

static bool is_from_header(const gcno_function &fn)
{
	const char *source = &fn.head[source_offset(fn.head) + WORD];

	return strcmp(lbasename(source), lbasename(main_input_filename)) != 0;
}

/* A LINES record ends with a line, a 0 and an empty name. */
static unsigned int last_line(const gcno_block &block)
{
	return block.lines.empty() ? 0 : word_at(block.lines, block.lines.size() - 3 * WORD);
}

/*
 * Drops the lines and edges that cannot run. gcov derives conditions and paths from the graph,
 * so a function with those keeps all its edges. So does one from a header: lcov adds up its
 * branches by number over all objects, and different ones may be dead in each object.
 */
static void drop_dead_code(const writer &out, gcno_function &fn)
{
	std::vector<bool> live(fn.blocks.size());
	std::set<unsigned int> branching_lines;
	bool header = is_from_header(fn);

	for (size_t i = 0; i < fn.blocks.size(); i++) {
		const gcno_block &block = fn.blocks[i];

		for (const gcno_edge &e : block.edges)
			if (out.live[e.id])
				live[i] = live[e.to] = true;
		if (header && is_branch(block) && count_live_edges(out, block))
			branching_lines.insert(last_line(block));
	}
	for (size_t i = 0; i < fn.blocks.size(); i++) {
		gcno_block &block = fn.blocks[i];
		std::vector<gcno_edge> kept;

		if (!live[i] && !(is_branch(block) && branching_lines.count(last_line(block))))
			block.lines.clear();
		for (const gcno_edge &e : block.edges)
			if (is_fake(e) || out.live[e.id] || header || !fn.bit_sets.empty())
				kept.push_back(e);
		block.edges = kept;
	}
}

/*
 * A task may already be inside a function when an interval or a recording begins. These fake
 * edges from the entry let the host count the function, and the line of the branch taken next.
 */
static void add_resume_edges(writer &out, gcno_function &fn)
{
	for (unsigned int to = EXIT_BLOCK; to < fn.blocks.size(); to++) {
		const gcno_block &block = fn.blocks[to];

		if (to != EXIT_BLOCK && !(is_branch(block) && count_live_edges(out, block)))
			continue;
		fn.blocks[ENTRY_BLOCK].edges.push_back(
			{ to, PROFBUF_EDGE_FAKE | PROFBUF_EDGE_RESUME, gcno.value_count++ });
		out.live.push_back(false);
		out.numbers.push_back(NO_NUMBER);
	}
}

/* Only a call's fake edge to the exit stays on the spanning tree. No line's count depends on it. */
static void write_edges(writer &out, const gcno_block &block, unsigned int from)
{
	std::string body;

	put_words(body, { from });
	for (const gcno_edge &e : block.edges) {
		bool derived = is_fake(e) && from != ENTRY_BLOCK;

		put_words(body, { e.to, (e.flags & ~PROFBUF_EDGE_DERIVED) | derived });
		if (!derived)
			out.numbers[e.id] = out.number_count++;
	}
	out.records.push_back({ PROFBUF_TAG_EDGES, body });
}

static void write_function(writer &out, const gcno_function &fn)
{
	std::string count;

	out.records.push_back({ PROFBUF_TAG_FUNCTION, fn.head });
	put_words(count, { fn.blocks.size() });
	out.records.push_back({ PROFBUF_TAG_BLOCKS, count });
	for (unsigned int from = 0; from < fn.blocks.size(); from++)
		if (from != EXIT_BLOCK)
			write_edges(out, fn.blocks[from], from);
	for (const gcno_block &block : fn.blocks)
		if (!block.lines.empty())
			out.records.push_back({ PROFBUF_TAG_LINES, block.lines });
	out.records.insert(out.records.end(), fn.other_records.begin(), fn.other_records.end());
}

static void write_sums(writer &out, const std::string &bit_sets)
{
	std::string body;

	put_words(body, { gcno.counters.size(), gcno.bit_words, bit_sets.size() / (4 * WORD) });
	body += bit_sets;
	for (const addition &step : gcno.additions) {
		if (!out.live[step.from])
			continue;
		if (out.numbers[step.to] == NO_NUMBER)
			out.numbers[step.to] = out.number_count++;
		put_words(body, { out.numbers[step.to], out.numbers[step.from] });
	}
	out.records.push_back({ PROFBUF_TAG_SUMS, body });
}

/* Notes the source that is named at @at, and returns the offset after its name. */
static size_t note_source(std::set<std::string> &names, const std::string &body, size_t at)
{
	size_t size = WORD + word_at(body, at) * LENGTH_UNIT;

	names.insert(body.substr(at, size));
	return at + size;
}

/*
 * Gives each source's checksum, so that the host can tell whether a file is still the one that was
 * compiled. Returns the sum of them all. A name from #line may be that of no file.
 */
static uint32_t make_texts(const writer &out, std::string &texts)
{
	std::set<std::string> names; /* each as the file has it, after its length */
	uint32_t sum = 0;

	for (const gcno_record &record : out.records) {
		const std::string &body = record.body;

		if (record.tag == PROFBUF_TAG_FUNCTION)
			note_source(names, body, source_offset(body));
		for (size_t at = WORD; record.tag == PROFBUF_TAG_LINES && at < body.size();)
			at = word_at(body, at) ? at + WORD : note_source(names, body, at + WORD);
	}
	for (const std::string &name : names) {
		const char *path = name.c_str() + WORD;
		struct stat status;

		if (stat(path, &status) || !S_ISREG(status.st_mode) || access(path, R_OK))
			continue;

		std::string text = read_file_bytes(path);
		uint32_t checksum = profbuf_text_checksum(text.data(), text.size());

		texts += name;
		put_words(texts, { checksum });
		sum += checksum;
	}
	return sum;
}

/* Appends the real path of the source that is named at @at, and returns the offset after it. */
static size_t put_source(std::string &canonical, const std::string &body, size_t at)
{
	size_t size = word_at(body, at) * LENGTH_UNIT;
	std::string name = body.substr(at + WORD, size).c_str();
	char *real = realpath(name.c_str(), NULL);

	canonical += real ? real : name;
	canonical += '\0';
	free(real);
	return at + WORD + size;
}

/* Leaves out the function's ident and line checksum, which depend on how its path was spelt. */
static std::string canonical_function(const std::string &body)
{
	size_t source = source_offset(body);
	std::string canonical = body.substr(2 * WORD, source - 2 * WORD);
	size_t rest = put_source(canonical, body, source);

	return canonical + body.substr(rest);
}

/* After the block's number, each word is a line, or 0 before a source's name. */
static std::string canonical_lines(const std::string &body)
{
	std::string canonical = body.substr(0, WORD);

	for (size_t at = WORD; at < body.size();) {
		canonical += body.substr(at, WORD);
		at = word_at(body, at) ? at + WORD : put_source(canonical, body, at + WORD);
	}
	return canonical;
}

/* Zeroes the function's ident at the start of each bit set, for the same reason. */
static std::string canonical_sums(std::string body)
{
	for (size_t i = 0; i < word_at(body, 2 * WORD); i++)
		body.replace((3 + 4 * i) * WORD, WORD, WORD, '\0');
	return body;
}

/*
 * The stamp is a hash of the records and the sources' text, without what depends on the compiler's
 * working folder. So it survives a rebuild with no change, even one from another folder, as when
 * two modules each build ../lib/core.o and only the last .gcno is left.
 */
static uint32_t compute_stamp(const writer &out)
{
	uint32_t stamp = counting;

	for (gcno_record record : out.records) {
		if (record.tag == PROFBUF_TAG_FUNCTION)
			record.body = canonical_function(record.body);
		else if (record.tag == PROFBUF_TAG_LINES)
			record.body = canonical_lines(record.body);
		else if (record.tag == PROFBUF_TAG_SUMS)
			record.body = canonical_sums(record.body);
		put_words(record.body, { record.tag });
		for (char byte : record.body)
			stamp = crc32_byte(stamp, byte);
	}
	return stamp;
}

unsigned int gcno_write(void)
{
	writer out = {};
	std::string bit_sets, texts, bytes = gcno.header;

	find_live_values(out);
	out.numbers.resize(gcno.value_count, NO_NUMBER);
	for (unsigned int value : gcno.counters)
		out.numbers[value] = out.number_count++;
	drop_dead_functions(out);
	for (gcno_function &fn : gcno.functions) {
		drop_dead_code(out, fn);
		add_resume_edges(out, fn);
		write_function(out, fn);
		for (const bit_set &set : fn.bit_sets)
			put_words(bit_sets,
				  { word_at(fn.head, 0), set.kind, set.first, set.count });
	}
	write_sums(out, bit_sets);

	uint32_t stamp = compute_stamp(out) + make_texts(out, texts);

	out.records.insert(out.records.end() - 1, { PROFBUF_TAG_TEXTS, texts });
	memcpy(&bytes[STAMP_OFFSET], &stamp, WORD);
	for (const gcno_record &record : out.records) {
		put_words(bytes, { record.tag, record.body.size() / LENGTH_UNIT });
		bytes += record.body;
	}
	const char *path = gcno.path.c_str();
	FILE *file = fopen(path, "wb");

	if (!file || !fwrite(bytes.data(), bytes.size(), 1, file) || fclose(file))
		fatal_error(UNKNOWN_LOCATION, "profbuf: cannot write %qs: %m", path);
	return stamp;
}
