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

struct notes object_notes;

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

static void put_record(std::string &bytes, unsigned int tag, const std::string &body)
{
	put_words(bytes, { tag, body.size() / LENGTH_UNIT });
	bytes += body;
}

static std::string read_whole(const std::string &path)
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

static void read_record(noted_function &noted, unsigned int tag, const std::string &body)
{
	if (tag == PROFBUF_TAG_BLOCKS)
		noted.blocks.resize(word_at(body, 0));
	else if (tag == PROFBUF_TAG_LINES)
		noted.blocks[word_at(body, 0)].lines = body;
	else if (tag != PROFBUF_TAG_EDGES)
		put_record(noted.rest, tag, body);
	else
		for (size_t at = WORD; at < body.size(); at += 2 * WORD)
			noted.blocks[word_at(body, 0)].edges.push_back(
				{ word_at(body, at), word_at(body, at + WORD),
				  object_notes.value_count++ });
}

void notes_read(void)
{
	std::string &path = object_notes.path;

	path = profile_note_location ?: std::string(aux_base_name) + ".gcno";
	if (!IS_ABSOLUTE_PATH(path.c_str()))
		path = getpwd() + ("/" + path);

	std::string bytes = read_whole(path);
	/* The header ends with the compiler's folder and one word. */
	size_t at = FOLDER_OFFSET + WORD + word_at(bytes, FOLDER_OFFSET) * LENGTH_UNIT + WORD;

	object_notes.header = bytes.substr(0, at);
	while (at < bytes.size()) {
		unsigned int tag = word_at(bytes, at);
		std::string body =
			bytes.substr(at + 2 * WORD, word_at(bytes, at + WORD) * LENGTH_UNIT);

		at += 2 * WORD + body.size();
		if (tag == PROFBUF_TAG_FUNCTION)
			object_notes.functions.push_back({ body, {}, {}, {} });
		else
			read_record(object_notes.functions.back(), tag, body);
	}
}

unsigned int notes_version(void)
{
	return word_at(object_notes.header, VERSION_OFFSET);
}

#define NO_NUMBER (~0U)

/* In the file, values are numbered anew: the counters, the .gcda's counts, and the rest. */
struct writer {
	std::string bytes;
	std::vector<bool> live; /* a counter adds to the value */
	std::vector<unsigned int> numbers;
	unsigned int number_count;
};

static void find_live_values(writer &out)
{
	out.live.resize(object_notes.value_count);
	for (unsigned int value : object_notes.counters)
		out.live[value] = true;
	for (const addition &step : object_notes.additions)
		if (out.live[step.from])
			out.live[step.to] = true;
}

static bool is_fake(const noted_edge &way)
{
	return way.flags & PROFBUF_EDGE_FAKE;
}

static unsigned int count_live_edges(const writer &out, const noted_block &block)
{
	unsigned int count = 0;

	for (const noted_edge &way : block.edges)
		count += out.live[way.id];
	return count;
}

static void drop_dead_functions(const writer &out)
{
	std::vector<noted_function> kept;

	for (noted_function &noted : object_notes.functions)
		if (count_live_edges(out, noted.blocks[ENTRY_BLOCK]))
			kept.push_back(std::move(noted));
	object_notes.functions = std::move(kept);
}

static bool is_branch(const noted_block &block)
{
	return std::count_if(block.edges.begin(), block.edges.end(), is_fake) + 2 <=
	       (long)block.edges.size();
}

/* Where a function's record names its source. */
static size_t source_offset(const std::string &head)
{
	return 4 * WORD + word_at(head, 3 * WORD) * LENGTH_UNIT + WORD;
}

static bool is_from_header(const noted_function &noted)
{
	const char *source = &noted.head[source_offset(noted.head) + WORD];

	return strcmp(lbasename(source), lbasename(main_input_filename)) != 0;
}

/* The record ends with a line, a 0 and an empty name. */
static unsigned int last_line(const noted_block &block)
{
	return block.lines.empty() ? 0 : word_at(block.lines, block.lines.size() - 3 * WORD);
}

/*
 * gcov works out the conditions and paths from the graph, so with those it stays whole. A line
 * of a header keeps all its branches too: lcov adds them up by number over all objects, in each
 * of which others may be dead.
 */
static void drop_dead_code(const writer &out, noted_function &noted)
{
	std::vector<bool> live(noted.blocks.size());
	std::set<unsigned int> branching_lines;
	bool header = is_from_header(noted);

	for (size_t i = 0; i < noted.blocks.size(); i++) {
		const noted_block &block = noted.blocks[i];

		for (const noted_edge &way : block.edges)
			if (out.live[way.id])
				live[i] = live[way.to] = true;
		if (header && is_branch(block) && count_live_edges(out, block))
			branching_lines.insert(last_line(block));
	}
	for (size_t i = 0; i < noted.blocks.size(); i++) {
		noted_block &block = noted.blocks[i];
		std::vector<noted_edge> kept;

		if (!live[i] && !(is_branch(block) && branching_lines.count(last_line(block))))
			block.lines.clear();
		for (const noted_edge &way : block.edges)
			if (is_fake(way) || out.live[way.id] || header || !noted.bit_sets.empty())
				kept.push_back(way);
		block.edges = kept;
	}
}

/*
 * A task may be in a function before an interval or a recording begins. Through these edges
 * the host shows that the function ran, and the line of a branch that the task then took.
 */
static void add_resume_edges(writer &out, noted_function &noted)
{
	for (unsigned int to = EXIT_BLOCK; to < noted.blocks.size(); to++) {
		const noted_block &block = noted.blocks[to];

		if (to != EXIT_BLOCK && !(is_branch(block) && count_live_edges(out, block)))
			continue;
		noted.blocks[ENTRY_BLOCK].edges.push_back({ to,
							    PROFBUF_EDGE_FAKE | PROFBUF_EDGE_RESUME,
							    object_notes.value_count++ });
		out.live.push_back(false);
		out.numbers.push_back(NO_NUMBER);
	}
}

/* Only the fake way out of a call stays derived, and gcov makes no count from that. */
static void write_edges(writer &out, const noted_block &block, unsigned int from)
{
	std::string body;

	put_words(body, { from });
	for (const noted_edge &way : block.edges) {
		bool derived = is_fake(way) && from != ENTRY_BLOCK;

		put_words(body, { way.to, (way.flags & ~PROFBUF_EDGE_DERIVED) | derived });
		if (!derived)
			out.numbers[way.id] = out.number_count++;
	}
	put_record(out.bytes, PROFBUF_TAG_EDGES, body);
}

static void write_function(writer &out, const noted_function &noted)
{
	std::string count;

	put_record(out.bytes, PROFBUF_TAG_FUNCTION, noted.head);
	put_words(count, { noted.blocks.size() });
	put_record(out.bytes, PROFBUF_TAG_BLOCKS, count);
	for (unsigned int from = 0; from < noted.blocks.size(); from++)
		if (from != EXIT_BLOCK)
			write_edges(out, noted.blocks[from], from);
	for (const noted_block &block : noted.blocks)
		if (!block.lines.empty())
			put_record(out.bytes, PROFBUF_TAG_LINES, block.lines);
	out.bytes += noted.rest;
}

static void write_sums(writer &out, const std::string &bit_sets)
{
	std::string body;

	put_words(body, { object_notes.counters.size(), object_notes.bit_words,
			  bit_sets.size() / (4 * WORD) });
	body += bit_sets;
	for (const addition &step : object_notes.additions) {
		if (!out.live[step.from])
			continue;
		if (out.numbers[step.to] == NO_NUMBER)
			out.numbers[step.to] = out.number_count++;
		put_words(body, { out.numbers[step.to], out.numbers[step.from] });
	}
	put_record(out.bytes, PROFBUF_TAG_SUMS, body);
}

/* Appends the true path of the source that is named at @at, and returns the offset after it. */
static size_t put_source(std::string &meaning, const std::string &body, size_t at)
{
	size_t size = word_at(body, at) * LENGTH_UNIT;
	std::string name = body.substr(at + WORD, size).c_str();
	char *real = realpath(name.c_str(), NULL);

	meaning += real ? real : name;
	meaning += '\0';
	free(real);
	return at + WORD + size;
}

/* A function's number and first checksum follow from how its source's path was spelt. */
static std::string function_meaning(const std::string &body)
{
	size_t source = source_offset(body);
	std::string meaning = body.substr(2 * WORD, source - 2 * WORD);
	size_t rest = put_source(meaning, body, source);

	return meaning + body.substr(rest);
}

/* After the block's number, each word is a line, or 0 before a source's name. */
static std::string lines_meaning(const std::string &body)
{
	std::string meaning = body.substr(0, WORD);

	for (size_t at = WORD; at < body.size();) {
		meaning += body.substr(at, WORD);
		at = word_at(body, at) ? at + WORD : put_source(meaning, body, at + WORD);
	}
	return meaning;
}

/* Each bit set starts with its function's number. */
static std::string sums_meaning(std::string body)
{
	for (size_t i = 0; i < word_at(body, 2 * WORD); i++)
		body.replace((3 + 4 * i) * WORD, WORD, WORD, '\0');
	return body;
}

/*
 * The stamp is a hash of what the file says, so a build that changes nothing keeps it. So does
 * one from another folder, as when two modules each link ../lib/core.o, and one .gcno is left.
 */
static uint32_t set_stamp(std::string &bytes)
{
	uint32_t stamp = counting;

	for (size_t at = object_notes.header.size(); at < bytes.size();) {
		unsigned int tag = word_at(bytes, at);
		std::string body =
			bytes.substr(at + 2 * WORD, word_at(bytes, at + WORD) * LENGTH_UNIT);

		at += 2 * WORD + body.size();
		if (tag == PROFBUF_TAG_FUNCTION)
			body = function_meaning(body);
		else if (tag == PROFBUF_TAG_LINES)
			body = lines_meaning(body);
		else if (tag == PROFBUF_TAG_SUMS)
			body = sums_meaning(body);
		put_words(body, { tag });
		for (char byte : body)
			stamp = crc32_byte(stamp, byte);
	}
	memcpy(&bytes[STAMP_OFFSET], &stamp, WORD);
	return stamp;
}

unsigned int notes_write(void)
{
	writer out = { object_notes.header, {}, {}, 0 };
	std::string bit_sets;

	find_live_values(out);
	out.numbers.resize(object_notes.value_count, NO_NUMBER);
	for (unsigned int value : object_notes.counters)
		out.numbers[value] = out.number_count++;
	drop_dead_functions(out);
	for (noted_function &noted : object_notes.functions) {
		drop_dead_code(out, noted);
		add_resume_edges(out, noted);
		write_function(out, noted);
		for (const bit_set &set : noted.bit_sets)
			put_words(bit_sets,
				  { word_at(noted.head, 0), set.kind, set.first, set.count });
	}
	write_sums(out, bit_sets);

	unsigned int stamp = set_stamp(out.bytes);
	const char *path = object_notes.path.c_str();
	FILE *file = fopen(path, "wb");

	if (!file || !fwrite(out.bytes.data(), out.bytes.size(), 1, file) || fclose(file))
		fatal_error(UNKNOWN_LOCATION, "profbuf: cannot write %qs: %m", path);
	return stamp;
}
