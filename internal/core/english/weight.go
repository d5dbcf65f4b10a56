package english

import (
	"sync"
	"unicode/utf8"
)

// How much sharing a word says about sharing a subject. An uncommon word weighs 1.
const (
	EmptyWeight  = 0.2
	CommonWeight = 0.5
	numberWeight = 0.4
	shortWeight  = 0.7 // an uncommon word of a letter or two, or a pair of unspaced characters
)

var listedWeights = sync.OnceValue(func() map[string]float64 {
	weights := map[string]float64{}
	for _, term := range Terms(commonWords) {
		weights[term] = CommonWeight
	}
	for _, term := range Terms(emptyWords) {
		weights[term] = EmptyWeight
	}
	return weights
})

// IsNumeral reports whether a term starts with a digit.
func IsNumeral(term string) bool { return term != "" && '0' <= term[0] && term[0] <= '9' }

// Weight returns how much a term says about a subject, up to 1.
func Weight(term string) float64 {
	if weight, ok := listedWeights()[term]; ok {
		return weight
	}
	switch length := utf8.RuneCountInString(term); {
	case length == 1 && len(term) == 1:
		return EmptyWeight
	case IsNumeral(term):
		return numberWeight
	case length <= 2:
		return shortWeight
	}
	return 1
}

// The lists are a language model's recollection of general English, counted
// from no corpus. One inflection stands for all.

// emptyWords turn up whatever the subject.
const emptyWords = `able actually add ago allow answer appear ask available away back bad based become begin believe
best better big bit call case certain change check clear come consider continue couple course current day dear
different difficult down early easy end enough exactly example expect explain fact far feel find fine first follow
full general get give go good great guess happen hard hello help hi high hope idea important include instead issue
keep kind know large last late later least leave less let like likely line little long look lot low main make matter
maybe mean mention mind move much name need new next nice note now number obviously ok old one open order part
particular past people place please point possible pretty previous probably problem provide put question read real
reason recent regard remain result right run say second see seem send set several show similar simple simply small
soon sorry sort specific start stay suggest suppose sure take talk tell thank thing think three time today together
try turn two understand use usually various want way week well whole wish wonder work write wrong year yes`

// commonWords are everyday words that say something about a subject.
const commonWords = `absolute accept access accord account accurate achieve act action active activity adapt addition
address adjust admit adopt adult advance advantage advice affect afford afternoon age agency agent agree agreement
ahead aim air alone alternative amount analysis animal announce annual apart apparent application apply appreciate
approach appropriate approve approximately area argue argument arise arm arrange arrive art article aspect assess
assign assist associate assume assumption attach attack attempt attend attention audience author authority automatic
average avoid aware baby background balance ball bank bar basic basis bear beat beautiful bed behavior behind benefit
beyond bill billion black block blood blue board body book bottom box boy branch break brief bring broad brother
budget build business busy buy calculate campaign capacity capital capture car card care career careful carry catch
category cause center central century chair challenge chance chapter character charge cheap child choice choose church
circumstance citizen city claim class clean click client close club code cold collect college color column combine
comment commercial commit committee common communicate community company compare comparison competition complete
complex component computer concept concern conclude conclusion condition conduct conference confidence confirm
conflict confuse connect consequence consist consistent constant construct consumer contact contain content context
contract contrast contribute control conversation convert copy core corner correct correspond cost count country
court cover create credit critical cross culture customer cut cycle daily damage danger dark data date daughter dead
deal death debate decade decide decision decline decrease deep default defense define definitely definition degree
delay deliver demand demonstrate department depend describe description design desire despite detail detect determine
develop die difference direct direction director discover discuss discussion disease display distance distribute
divide doctor document dog dollar door double doubt draw dream drive drop due earlier earn east eat economic economy
edge edit education effect effective efficient effort eight element email emerge employ employee enable encourage
energy engine enjoy ensure enter entire entry environment equal equivalent error especially essential establish
estimate evaluate evening event eventually evidence exceed excellent except exchange exclude executive exercise exist
expand expensive experience experiment expert express extend extent external extra extreme eye face factor fail
failure fair fall false familiar family fast father favor fear feature federal feed feedback field fight figure file
fill film final finance financial finish fire firm fit five fix flat floor flow fly focus food foot force foreign
forget form formal format former forward four frame free frequent fresh friend front function fund future gain game
gap garden gather generate girl glad glass goal government grant green ground group grow growth guide guy hair half
hand handle hang happy head health hear heart heavy hide higher highest history hit hold home hospital host hot hour
house huge human hundred husband identify ignore image imagine immediate impact implement imply impossible improve
incorrect increase independent index indicate individual industry influence inform information initial input inside
install instance institution instruction intend interest internal international internet interpret interview introduce
investigate investment invite involve item job join judge jump key kid kill knowledge label lack land language larger
largest latest latter laugh launch law lay layer lead leader learn legal length letter level library lie life light
limit link list listen live load local locate location log longer lose loss love lower machine mail maintain major
majority manage manager manner manual map mark market mass master match material maximum measure media medical meet
member memory message method middle military million minimum minor minute miss mistake mix mode model modern modify
moment money month morning mother mostly movement movie multiple music nation national natural nature near nearly
necessary negative network news night nine normal north notice object observe obtain occur offer office officer
official online operate operation opinion opportunity oppose option organization original otherwise outcome output
outside overall own owner page pain paint pair paper parent participate partner party pass path patient pattern pay
peace percent percentage perfect perform performance period permit person personal perspective phase phone physical
pick picture piece plan plant play player plus police policy political poor popular population position positive
possibility post potential power practice precise predict prefer prepare presence present president press pressure
prevent price primary principle print prior private procedure proceed process produce product production professional
professor program progress project promise proof proper property proportion proposal propose protect prove public
publish pull purpose push quality quarter quick race radio raise random range rapid rare rate reach react ready reality
realize receive recognize recommend record red reduce refer reference reflect refuse region regular reject relate
relationship relative release relevant reliable rely remember remove repeat replace reply report represent request
require research resolve resource respect respond response responsible rest restrict return reveal review rich rise
risk road rock role room rough round row rule safe sale sample save scale scene schedule school science scientific
scientist score screen search season seat section security seek select sell senior sense sentence separate series
serious serve service session seven shape share shift shoot short side sign signal significant single sister sit site
situation six size skill sleep slight slow smaller smile social society software solution solve somehow sometimes
somewhat somewhere son song sound source south space speak special specify speech speed spend sport spread spring
stable staff stage stand standard star state statement station statistic status step stick stock stop store story
straight strange strategy street stress strike strong structure student study stuff style subject submit subsequent
substantial succeed success successful sudden suffer sufficient suit summary summer supply support surface surprise
survey switch system table target task tax teach teacher team technical technique technology television ten tend term
test text theory third thousand threat throw tiny title tomorrow tonight tool top topic total touch tough town track
trade traditional train transfer travel treat treatment tree trend trial trip trouble true trust truth twice type
typical ultimately unable unfortunately unique unit university unknown unlikely update upper user valid value variable
variation variety vary version video view visit voice volume vote wait walk wall war warn watch water weak wear web
website weekend weight welcome west white wide wife win window winter woman word worker world worry worse worth
yesterday young zero com org net www http https
january february march april june july august september october november december
monday tuesday wednesday thursday friday saturday sunday`
