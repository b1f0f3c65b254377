import pytest

from photoanno.errors import UserError
from photoanno.jobs import Job
from photoanno.training.corpus import Corpus, Entry
from photoanno.training.recipe import FeatureRecipe, Recipe
from photoanno.training.sources import read_sources, read_words
from photoanno.training.web_pages import texts_by_picture
from tests.samples import save_photo

PAGE = """<html><head><title>Holiday</title><style>p {color: red}</style></head><body>
<p>A horse stood far off, then 1 2 3 4 5 6 7 <b>swim</b> with <script>var cat</script>dolphins
<img src="files/blue%20boat.jpg?size=2" alt="A pigeon" title="Pier"> near the <!-- cow -->shore</p>
<img src="data:image/png;base64,AAAA"><img src="http://[broken"><img></body></html>"""
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:subject><rdf:Bag><rdf:li>Rex</rdf:li></rdf:Bag>
</dc:subject><dc:description><rdf:Alt><rdf:li xml:lang="x-default">Two puppies</rdf:li></rdf:Alt></dc:description>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def words_by_photo(paths, texts=(), concepts=(), split="train"):
    corpus = Corpus.pool(read_sources(paths, split, texts, Job()), concepts)
    rows = zip(corpus.paths, corpus.present, strict=True)
    return {path.name: {word for word, has in zip(corpus.words, row, strict=True) if has} for path, row in rows}


def table(folder, text):
    (folder / "labels.csv").write_text(text, "utf-8")
    return [folder / "labels.csv"]


@pytest.mark.parametrize(
    "text",
    [
        'path,keywords,split\nin/a.jpg,"sea, Sky",train\nb.jpg,,train\nc.jpg,cat,test',
        "My labels\n\nSplit;Path;KEYWORDS\nTRAIN;in\\a.jpg; sea,,Nature|Sky,\nTraining;./b.jpg;\nval;c.jpg;cat\n;;",
        'path,keywords\nin/a.jpg,"sea\r\nSky"\nb.jpg,',
        "path\tkeywords\nin/a.jpg\tsea;Sky\nb.jpg\t\nin/../in/a.jpg\tsky",
    ],
)
def test_tables_as_people_write_them_agree(text, tmp_path):
    assert words_by_photo(table(tmp_path, text)) == {"a.jpg": {"sea", "Sky"}, "b.jpg": set()}
    assert next(iter(read_sources(table(tmp_path, text), "train", (), Job())[0])) == tmp_path / "in" / "a.jpg"


@pytest.mark.parametrize(
    ("text", "texts", "message"),
    [
        ("path,keywords,split\na.jpg,sea,trian", (), "line 2: the split is “trian”"),
        ("path,keywords,split\na.jpg,sea,test", (), "no rows whose split is “train”"),
        ("path,keywords\n,sea", (), "line 2: the row has no path"),
        ("path,keywords", (), "has no rows"),
        ("path,keywords\na.jpg,", (), "No word is on"),
        ("path,tags\na.jpg,sea", (), "“keywords”"),
        ("path,keywords\na.jpg,sea", ["Caption"], "no column named “caption”"),
    ],
)
def test_a_faulty_table_names_its_fault(text, texts, message, tmp_path):
    with pytest.raises(UserError, match=message):
        words_by_photo(table(tmp_path, text), texts)


def test_words_come_from_captions_file_names_and_saved_pages(tmp_path):
    (tmp_path / "trip.html").write_text(PAGE)
    paths = table(tmp_path, "path,caption,page\nPoodles_01.jpg,Two roses,\nelsewhere/blue boat.jpg,,trip.html")
    found = words_by_photo(paths, ["caption", "filename", "page"], ["dog", "flower", "bird", "boat", "horse", "cat"])
    assert found == {"Poodles_01.jpg": {"dog", "flower"}, "blue boat.jpg": {"bird", "boat"}}


def test_a_page_gives_attributes_title_and_ten_words_a_side(tmp_path):
    (tmp_path / "trip.html").write_text(PAGE)
    texts = ["blue boat", "A pigeon", "Pier", "1 2 3 4 5 6 7 swim with dolphins", "near the shore", "Holiday"]
    assert texts_by_picture(tmp_path / "trip.html") == {tmp_path / "files" / "blue boat.jpg": texts}
    (tmp_path / "trip.html").write_text("")
    assert texts_by_picture(tmp_path / "trip.html") == {}


def test_a_folder_gives_keywords_and_texts_and_leaves_out_silent_photos(tmp_path, extracted):
    for name in ("a.jpg", "silent.jpg", "files/blue boat.jpg"):
        save_photo(tmp_path / name, "cat")
    with pytest.raises(UserError, match="None of the 3 photos"):
        words_by_photo([tmp_path])
    (tmp_path / "a.xmp").write_text(XMP)
    (tmp_path / "trip.HTML").write_text(PAGE)
    assert words_by_photo([tmp_path]) == {"a.jpg": {"Rex"}}
    found = words_by_photo([tmp_path], ["caption", "page"], ["dog", "bird"])
    assert found == {"a.jpg": {"Rex", "dog"}, "blue boat.jpg": {"bird"}}


def test_a_keyword_is_known_only_where_it_is_a_keyword():
    keyworded, captioned = {"a": Entry(["dog"], ["a boat"])}, {"b": Entry([], ["a dog in a boat"])}
    corpus = Corpus.pool([keyworded, captioned, {"c": Entry(["DOG", "sea"])}], ["dog", "boat"])
    assert corpus.words == ["boat", "dog", "sea"]
    assert corpus.labelled_by.tolist() == [[True, True, False], [True, False, False], [False, True, True]]
    assert corpus.present.tolist() == [[True, True, False], [True, False, False], [False, True, True]]


def test_too_many_words_are_refused():
    with pytest.raises(UserError, match="5,001 words"):
        Corpus.pool([{"a": Entry(list(map(str, range(5001))))}])


def test_a_word_list_takes_lines_commas_and_comments(tmp_path):
    (tmp_path / "words.txt").write_bytes(b"\xef\xbb\xbf# Mine, all\r\ncat, teddy  bear,\r\n\r\ndog\r\n")
    assert read_words(tmp_path / "words.txt") == ["cat", "teddy bear", "dog"]


def test_a_feature_is_read_from_its_name_and_settings():
    parsed = FeatureRecipe.parse("SIFT:fisher, centres=256, regions=eight, position=.5,")
    assert parsed == FeatureRecipe("sift", "fisher", centres=256, regions="eight", position=0.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no descriptor"),
        ("sift", "no coding"),
        ("sift:glc,size=3", "“size” is no setting"),
        ("hlac,pca=3", "“pca” is no setting"),
        ("sift:glc,pca=1.5", "whole number from 1 to 400"),
        ("sift:glc,whiten=nan", "number from 0 to 1"),
        ("sift:glc,regions=two", "no layout"),
        ("sift:kl", "kernel-sum"),
    ],
)
def test_a_faulty_feature_names_its_fault(text, message):
    with pytest.raises(UserError, match=message):
        Recipe((FeatureRecipe.parse(text),))
